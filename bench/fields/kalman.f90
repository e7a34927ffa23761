! Navigation: a Kalman filter for each of many tracks.
program tracks
  implicit none
  integer, parameter :: n = 4000, steps = 250
  real(8) :: x(4, n), p(4, 4, n), f(4, 4), q(4, 4), gain(4), miss
  integer :: i, t, k, j
  f = 0; q = 0; x = 0; p = 0
  do k = 1, 4
    f(k, k) = 1; q(k, k) = 0.01d0; p(k, k, :) = 1
  end do
  f(1, 3) = 0.1d0; f(2, 4) = 0.1d0
  do t = 1, steps
    do i = 1, n
      x(:, i) = matmul(f, x(:, i))
      p(:, :, i) = matmul(matmul(f, p(:, :, i)), transpose(f)) + q
      do k = 1, 2
        miss = 0.01d0 * t * mod(i + k, 7) - x(k, i)
        gain = p(:, k, i) / (p(k, k, i) + 0.5d0)
        x(:, i) = x(:, i) + gain * miss
        do j = 1, 4
          p(:, j, i) = p(:, j, i) - gain * p(k, j, i)
        end do
      end do
    end do
  end do
  print '(f14.4)', sum(x)
end program
