! Gray-Scott patterns on a periodic grid.
program gray_scott
  implicit none
  integer, parameter :: n = 384
  real(8), allocatable :: u(:, :), v(:, :), un(:, :), vn(:, :)
  integer :: i, j, ip, im, jp, jm, step
  real(8) :: uvv
  allocate (u(n, n), v(n, n), un(n, n), vn(n, n))
  u = 1
  v = 0.01d0
  v(150:200, 170:210) = 0.4d0
  do step = 1, 1000
    do j = 1, n
      jp = mod(j, n) + 1
      jm = mod(j + n - 2, n) + 1
      do i = 1, n
        ip = i + 1
        if (ip > n) ip = 1
        im = i - 1
        if (im < 1) im = n
        uvv = u(i, j) * v(i, j)**2
        un(i, j) = u(i, j) + 0.16d0 * (u(ip, j) + u(im, j) + u(i, jp) + u(i, jm) - 4 * u(i, j)) - uvv + 0.035d0 * (1 - u(i, j))
        vn(i, j) = v(i, j) + 0.08d0 * (v(ip, j) + v(im, j) + v(i, jp) + v(i, jm) - 4 * v(i, j)) + uvv - 0.1d0 * v(i, j)
      end do
    end do
    u = un
    v = vn
  end do
  print *, sum(u), maxval(v)
end program
