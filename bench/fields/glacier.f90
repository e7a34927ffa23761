! Glaciology: an ice sheet spreads by nonlinear diffusion over a bed.
program glacier
  implicit none
  integer, parameter :: n = 500
  real(8), dimension(n, n) :: bed, ice, top
  real(8) :: d(n - 1, n - 1), dt
  integer :: i, j, step
  do j = 1, n
    do i = 1, n
      bed(i, j) = 0.3d0 * mod(i * j, 37)
      ice(i, j) = max(0d0, 900 - 0.03d0 * ((i - 250)**2 + (j - 250)**2))
    end do
  end do
  do step = 1, 700
    top = bed + ice
    do j = 1, n - 1
      do i = 1, n - 1
        d(i, j) = 1d-16 * (0.25d0 * sum(ice(i:i + 1, j:j + 1)))**5 * &
                  ((top(i + 1, j) - top(i, j) + top(i + 1, j + 1) - top(i, j + 1))**2 + &
                   (top(i, j + 1) - top(i, j) + top(i + 1, j + 1) - top(i + 1, j))**2)
      end do
    end do
    dt = 0.1d0 / maxval(d)
    do j = 2, n - 1
      do i = 2, n - 1
        ice(i, j) = max(0d0, ice(i, j) + 0.5d0 * dt * ( &
          (d(i, j) + d(i, j - 1)) * (top(i + 1, j) - top(i, j)) - (d(i - 1, j) + d(i - 1, j - 1)) * (top(i, j) - top(i - 1, j)) + &
          (d(i, j) + d(i - 1, j)) * (top(i, j + 1) - top(i, j)) - (d(i, j - 1) + d(i - 1, j - 1)) * (top(i, j) - top(i, j - 1))))
      end do
    end do
  end do
  print *, sum(ice), dt
end program
